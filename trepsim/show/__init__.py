"""What designers see: findings, plots and tables for notebooks, and the pages that they become."""
