"""Time widemargin beside scikit-learn and oneDAL: ``python -m benchmarks --help``."""
