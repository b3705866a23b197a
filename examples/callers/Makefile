# One kernel, called from C and from Python. `make` builds ./classify, and `make scores.so` the
# library that classify.py loads. Put options or a schedule in scores.yaml, and both follow it.
#
# ir.mk is installed in PREFIX/include. Unless that is /usr/local or /usr, say `make -I PREFIX/include`.
include ir.mk
classify: classify.c scores.c

scores.so: scores.c
	$(CC) $(CFLAGS) -shared -fPIC $< -o $@ $(LDLIBS)
