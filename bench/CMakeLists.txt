# The toolkit's Thrust is newer than Debian's.
find_path(THRUST_HEADERS thrust/version.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include/cccl include REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenCL REQUIRED)

add_custom_target(benchmarks)

function(add_contender name source)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks bench_${name})
endfunction()

add_contender(streams streams.cpp streamfuse)
add_contender(arrays arrays.cpp streamfuse)
add_contender(algorithms algorithms.cpp streamfuse)
add_contender(std_algorithms std_algorithms.cpp TBB::tbb)
target_compile_options(bench_std_algorithms PRIVATE -O3 -march=native)
add_contender(openblas openblas.cpp ${CMAKE_DL_LIBS})
add_contender(memcpy memcpy.cpp TBB::tbb)
add_contender(boost_compute boost_compute.cpp OpenCL::OpenCL)
foreach(system IN ITEMS OMP TBB)
  string(TOLOWER ${system} name)
  foreach(source IN ITEMS thrust thrust_algorithms)
    add_contender(${source}_${name} ${source}.cpp OpenMP::OpenMP_CXX TBB::tbb)
    target_include_directories(bench_${source}_${name} SYSTEM PRIVATE ${THRUST_HEADERS})
    target_compile_definitions(bench_${source}_${name} PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${system}
      BENCH_CONTENDER="thrust-${name}")
    target_compile_options(bench_${source}_${name} PRIVATE -O3 -march=native -ffast-math -ffp-contract=fast)
  endforeach()
endforeach()

# run.py times the compiling of these.
add_library(user_files OBJECT compile/streamfuse_user.cpp compile/thrust_user.cpp)
target_include_directories(user_files SYSTEM PRIVATE ${THRUST_HEADERS})
target_compile_definitions(user_files PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
target_link_libraries(user_files PRIVATE streamfuse OpenMP::OpenMP_CXX)

if(CMAKE_CUDA_COMPILER)
  add_contender(cub cub.cu)
  add_contender(thrust_cuda thrust_cuda.cu)
  add_contender(cub_algorithms cub_algorithms.cu)
  add_contender(thrust_algorithms_cuda thrust_algorithms_cuda.cu)
endif()
