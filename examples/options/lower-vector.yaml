# Allow fused multiply-add; `strict` rounds the product and the sum apart.
fp: default
# To lower some ops in a chosen way first:
#   contract: dot
#   transpose: shuffle
# To run only some rows, and look at what they make:
#   stages: [contract, outerproduct]
