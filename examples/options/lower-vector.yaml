# Allow fused multiply-add; `strict` rounds the product and the sum apart.
fp: default
