"""Running compiled fights: plans, workers, events and exact answers. Only this imports the kernel."""
