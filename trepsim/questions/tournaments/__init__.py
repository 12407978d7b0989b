"""Whether any build is dominant or useless. Each kind of tournament has its own answer."""
