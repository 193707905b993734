CUDA_PATH ?= /usr/local/cuda
NVCC = $(CUDA_PATH)/bin/nvcc -ccbin g++
ARCH := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)
NVCCFLAGS = -g -G -gencode arch=compute_52,code=sm_52 -gencode arch=compute_$(ARCH),code=sm_$(ARCH)

test: host libsquares.so
	LD_LIBRARY_PATH=. ./host

# These paths need not exist.
host: host.c
	$(CC) -I/usr/local/cuda-none/include $< -o $@ -L/usr/local/cuda-none/lib64 -lcudart -ldl

libsquares.so: squares.o total.o linked.o
	$(CXX) -shared $^ -o $@ -lcudadevrt -lcudart_static

linked.o: squares.o total.o
	$(NVCC) $(NVCCFLAGS) -Xcompiler -fPIC -dlink $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -Xcompiler -fPIC -dc $< -o $@
