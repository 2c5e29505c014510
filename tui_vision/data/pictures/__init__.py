"""Picture files: where they are kept, decoding one, and a stack of them that is decoded only when asked."""
