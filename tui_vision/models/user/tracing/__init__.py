"""Finding a network's layers in a record of the operations that it ran, whichever library ran them."""
