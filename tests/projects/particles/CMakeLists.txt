cmake_minimum_required(VERSION 3.24)
project(Particles LANGUAGES CXX)
set(CMAKE_CUDA_ARCHITECTURES native)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# Device code that is linked across two files, in a shared library.
add_library(motion SHARED motion.cu forces.cu)
set_target_properties(motion PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

# A second module, whose private names are also those of the first.
add_library(census STATIC census.cu)

add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE motion census CUDA::cudart CUDA::cublas CUDA::curand CUDA::cuda_driver)

enable_testing()
add_test(NAME few COMMAND simulate 5)
add_test(NAME many COMMAND simulate 100)
