"""The rules of a fight, as the manual tells them. Start at order.py."""
