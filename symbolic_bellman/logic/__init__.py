"""Terms, and the kernel that alone makes theorems of them."""
