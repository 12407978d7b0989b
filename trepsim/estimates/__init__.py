"""From fights to figures with their intervals: sampling, statistics, measures and paired changes."""
