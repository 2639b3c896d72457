"""Regression in numpy alone: arrays in, arrays out.

Shapes, used throughout, for m rows, n terms and k outputs (1, or one per class for softmax):

    X       (m, 1 + n)   a column of ones, then the terms
    y       (m,)         numbers, or class indices
    theta   (1 + n, k)   row 0 is the bias b, the rest are the weights w
    scores  (m, k)       X @ theta
"""
