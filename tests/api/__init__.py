"""The released interfaces, as lists of facts that must stay true."""
