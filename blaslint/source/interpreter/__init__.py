"""An abstract interpreter for C and C++. Its handlers call each other, as the grammar does, and so import by module."""
