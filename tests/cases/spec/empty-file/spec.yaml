# To do.
