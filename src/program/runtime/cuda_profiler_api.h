// Stands in for a header that the pinned compiler comes without. Under the simulator both calls do nothing.
#pragma once

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
