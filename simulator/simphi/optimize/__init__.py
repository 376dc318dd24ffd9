"""What a C compiler does to a function before it looks at vectorizing its loops."""
