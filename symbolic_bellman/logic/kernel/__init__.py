"""The trusted part. Only `theorems` makes a Theorem, and nothing here reads, prints or searches."""
