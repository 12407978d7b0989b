"""Finding what each kind of fighter should cost, from fights against mixed groups."""
