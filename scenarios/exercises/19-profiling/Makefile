CC = icc
CFLAGS = -O2 -qopenmp -xMIC-AVX512

develop: main.c work.c lab.h
	$(CC) $(CFLAGS) -o $@ main.c work.c
