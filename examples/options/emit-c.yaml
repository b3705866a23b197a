# The C function is stepwise_matmul.
prefix: stepwise_
