"""What every layer needs: errors, options, the way to Numba, and how cells are spelled."""
