"""Reading what users write, and telling them where it is wrong."""
