"""From a download or an export to one submission for each student."""
