"""The code that runs an estimator, in `fit` and in every exported module.

`export` copies these definitions into one file, so they import only the standard library, NumPy, SciPy (inside
functions), `symstat.errors` and each other, and no two share a name.
"""
