# Every table and figure of the GEA-H paper (Hui, Xia and Ku 2022).
experiments: [main, variants, dimensions, negatives, curvature, disk]
