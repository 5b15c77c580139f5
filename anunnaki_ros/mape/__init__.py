"""The MAPE-K loop and the guard as plain classes: messages and the time go in, messages come out."""
