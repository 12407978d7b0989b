"""What each kind of fighter and each trait should cost."""
