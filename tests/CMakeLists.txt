find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
find_path(CUDA_HEADERS cudaTypedefs.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_library(OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
find_program(CLANG NAMES clang++-19 clang++ REQUIRED)
include(GoogleTest)

# Kernels are compiled at run time, so optimising the tests' own code would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
include_directories(. ${PROJECT_SOURCE_DIR}/src)

add_library(test_system OBJECT support/system.cpp)
set_target_properties(test_system PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(test_system PUBLIC fmt::fmt)

add_library(test_support OBJECT support/support.cpp support/arrays.cpp support/main.cpp)
target_link_libraries(test_support PUBLIC streamfuse GTest::gmock fmt::fmt)
target_precompile_headers(test_support PRIVATE support/support.hpp)

add_executable(scenario support/scenario.cpp)
target_link_libraries(scenario PRIVATE streamfuse fmt::fmt)

# Each folder of tests is one program, FOLDER_tests.
foreach(folder IN ITEMS host device arrays algorithms graphs placement cuda)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support test_system)
  target_precompile_headers(${folder}_tests REUSE_FROM test_support)
endforeach()
target_link_libraries(host_tests PRIVATE Boost::headers comparison TBB::tbb ZLIB::ZLIB nlohmann_json::nlohmann_json)
target_link_libraries(graphs_tests PRIVATE workloads)
if(CUDA_HEADERS)
  target_include_directories(host_tests SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

set(sim_folder ${CMAKE_CURRENT_BINARY_DIR}/cuda_sim)
file(GLOB sources CONFIGURE_DEPENDS cuda_sim/*.cpp)
add_library(cuda_sim SHARED ${sources})
set_target_properties(cuda_sim PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${sim_folder})
target_link_libraries(cuda_sim PRIVATE test_system Boost::context)
target_compile_definitions(cuda_sim PRIVATE SIM_COMPILER="g++" SIM_LIBRARY="${sim_folder}/libcuda.so.1"
  SIM_BUILTINS="${CMAKE_CURRENT_SOURCE_DIR}/cuda_sim/builtins.cu")
target_link_libraries(cuda_tests PRIVATE cuda_sim)

set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch)
set(shared_environment STREAMFUSE_CACHE_DIR=${scratch}/kernels STREAMFUSE_SIM_SOURCES=${scratch}/cuda_sources
  POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache STREAMFUSE_TEST_DATA=${PROJECT_SOURCE_DIR}/../shared/data)

# Registers the tests of FILES (all, by default) in a folder as NAME.Suite.Test, with the label LABEL.
function(add_run name folder)
  cmake_parse_arguments(run "" "LABEL" "FILES;WITH" ${ARGN})
  list(TRANSFORM run_FILES REPLACE ".+" "${folder}/\\0_test.cpp")
  if(NOT run_FILES)
    get_target_property(run_FILES ${folder}_tests SOURCES)
  endif()
  gtest_add_tests(TARGET ${folder}_tests SOURCES ${run_FILES} TEST_PREFIX ${name}. TEST_LIST tests)
  set_tests_properties(${tests} PROPERTIES LABELS ${run_LABEL} ENVIRONMENT "${shared_environment};${run_WITH}"
    SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]" SKIP_RETURN_CODE 77 TIMEOUT 600)
  set(${name}_tests ${${name}_tests} ${tests} PARENT_SCOPE)
endfunction()

add_run(host host LABEL host WITH STREAMFUSE_DEVICE=auto)

set(cpu STREAMFUSE_DEVICE=cpu)
add_run(cpu device LABEL cpu WITH ${cpu})
add_run(compiled device LABEL cpu FILES streams elements control skeletons edge_cases
  WITH ${cpu} STREAMFUSE_INTERPRET_BELOW=0 STREAMFUSE_THREADS=7)
add_run(interpreted device LABEL cpu FILES operations math random_pipelines
  WITH ${cpu} STREAMFUSE_INTERPRET_BELOW=100000)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(older_isas avx2 sse2)
endif()
foreach(isa IN LISTS older_isas)
  add_run(${isa} device LABEL cpu FILES skeletons elements operations math control random_pipelines
    WITH ${cpu} STREAMFUSE_INTERPRET_BELOW=0 STREAMFUSE_CPU_ISA=${isa} STREAMFUSE_TEST_OPTIONAL=1)
endforeach()

set(opencl STREAMFUSE_DEVICE=opencl:0)
add_run(opencl device LABEL opencl WITH ${opencl})
add_run(opencl-several device LABEL opencl FILES several WITH ${opencl} "POCL_DEVICES=pthread pthread pthread")
add_run(opencl-groups device LABEL opencl FILES skeletons WITH ${opencl} STREAMFUSE_OPENCL_GROUP_SIZE=256)
add_run(opencl-small device LABEL opencl FILES features streams
  WITH ${opencl} STREAMFUSE_OPENCL_GROUP_SIZE=1 STREAMFUSE_OPENCL_HIDE=fp64,exact-division STREAMFUSE_TEST_SIZE=70001)
add_run(opencl-inexact device LABEL opencl FILES features operations WITH ${opencl} STREAMFUSE_OPENCL_HIDE=exact-division)
add_run(opencl-flushing device LABEL opencl FILES features WITH ${opencl} STREAMFUSE_OPENCL_HIDE=subnormals)

# Optimised or inlined code uses LLVM features that Oclgrind lacks. Exact buffers let it see every overrun.
set(oclgrind ${opencl} OCL_ICD_VENDORS=${OCLGRIND} OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 
       "OCLGRIND_BUILD_OPTIONS=-O0 -Dalways_inline=noinline"
       STREAMFUSE_EXACT_BUFFERS=1 STREAMFUSE_OPENCL_GROUP_SIZE=32 STREAMFUSE_TEST_SIZE=3001)
add_run(oclgrind device LABEL oclgrind FILES skeletons elements features WITH ${oclgrind})

set(sim STREAMFUSE_DEVICE=cuda:0 LD_LIBRARY_PATH=${sim_folder} STREAMFUSE_NVRTC=${sim_folder}/libcuda.so.1
  STREAMFUSE_BLAS=${sim_folder}/libcuda.so.1 STREAMFUSE_CUB=${sim_folder}/libcuda.so.1
  STREAMFUSE_TEST_SIZE=70001)
add_run(cuda-sim device LABEL cuda-sim WITH ${sim})
add_run(cuda-sim-several device LABEL cuda-sim FILES several WITH ${sim} STREAMFUSE_SIM_DEVICES=3)
add_run(cuda-sim-exact device LABEL cuda-sim FILES skeletons WITH ${sim} STREAMFUSE_EXACT_BUFFERS=1 STREAMFUSE_SIM_SEED=2)
add_run(cuda-sim-driver cuda LABEL cuda-sim WITH ${sim} STREAMFUSE_SIM_DEVICES=4 STREAMFUSE_SIM_MEMORY=1000000000)

add_run(cpu arrays LABEL cpu WITH ${cpu})
add_run(compiled arrays LABEL cpu WITH ${cpu} STREAMFUSE_INTERPRET_BELOW=0 STREAMFUSE_THREADS=7 STREAMFUSE_BLAS=none
  STREAMFUSE_TEST_SIZE=200001)
foreach(isa IN LISTS older_isas)
  add_run(${isa} arrays LABEL cpu FILES random_programs reductions interop
    WITH ${cpu} STREAMFUSE_CPU_ISA=${isa} STREAMFUSE_TEST_OPTIONAL=1 STREAMFUSE_TEST_SIZE=200001)
endforeach()
add_run(opencl arrays LABEL opencl WITH ${opencl} STREAMFUSE_TEST_SIZE=200001)
add_run(oclgrind arrays LABEL oclgrind FILES reductions interop WITH ${oclgrind})
add_run(cuda-sim arrays LABEL cuda-sim WITH ${sim})
add_run(cpu algorithms LABEL cpu WITH ${cpu} STREAMFUSE_TEST_SIZE=1050001)
add_run(compiled algorithms LABEL cpu WITH ${cpu} STREAMFUSE_INTERPRET_BELOW=0 STREAMFUSE_THREADS=7 STREAMFUSE_TEST_SIZE=140001)
foreach(isa IN LISTS older_isas)
  add_run(${isa} algorithms LABEL cpu FILES key_sort search sort_in_parts
    WITH ${cpu} STREAMFUSE_CPU_ISA=${isa} STREAMFUSE_TEST_OPTIONAL=1 STREAMFUSE_TEST_SIZE=70001)
endforeach()
add_run(opencl algorithms LABEL opencl WITH ${opencl} STREAMFUSE_TEST_SIZE=70001)
add_run(opencl-groups algorithms LABEL opencl FILES skeletons WITH ${opencl} STREAMFUSE_OPENCL_GROUP_SIZE=256 STREAMFUSE_TEST_SIZE=70001)
add_run(oclgrind algorithms LABEL oclgrind FILES skeletons WITH ${oclgrind})
add_run(cuda-sim algorithms LABEL cuda-sim WITH ${sim})
add_run(opencl-limited algorithms LABEL opencl FILES sort_in_parts WITH ${opencl} STREAMFUSE_MEMORY_LIMIT=500000)
add_run(cuda-sim-limited algorithms LABEL cuda-sim FILES sort_in_parts WITH ${sim} STREAMFUSE_MEMORY_LIMIT=500000)
add_run(cuda-sim-exact algorithms LABEL cuda-sim FILES skeletons
  WITH ${sim} STREAMFUSE_EXACT_BUFFERS=1 STREAMFUSE_SIM_SEED=2 STREAMFUSE_CUB=none)

add_run(cpu graphs LABEL cpu WITH ${cpu})
add_run(compiled graphs LABEL cpu WITH STREAMFUSE_DEVICE=auto STREAMFUSE_INTERPRET_BELOW=0 STREAMFUSE_THREADS=7 STREAMFUSE_TEST_SIZE=400001)
add_run(opencl graphs LABEL opencl WITH ${opencl} STREAMFUSE_TEST_SIZE=200001)
add_run(opencl-groups graphs LABEL opencl FILES algorithms
  WITH ${opencl} STREAMFUSE_OPENCL_GROUP_SIZE=64 STREAMFUSE_OPENCL_HIDE=int64-atomics STREAMFUSE_TEST_SIZE=200001)
add_run(cuda-sim graphs LABEL cuda-sim WITH ${sim} STREAMFUSE_TEST_SIZE=40001)

# Made-up profiles decide the shares and the choices. The limit is a twentieth of 200,001 32-bit elements.
function(add_placement_runs label gpu)
  set(with ${ARGN} STREAMFUSE_TEST_SIZE=200001)
  set(unequal "STREAMFUSE_TEST_GPUS=${gpu}:0 2 1e11 ${gpu}:1 1 1e11")
  add_run(${label}-pair placement LABEL ${label} FILES parts WITH ${with} ${unequal} STREAMFUSE_DEVICE=cpu+${gpu}:0)
  add_run(${label}-gpus placement LABEL ${label} FILES parts WITH ${with} ${unequal} STREAMFUSE_DEVICE=${gpu}:0+${gpu}:1)
  add_run(${label}-trio placement LABEL ${label} FILES parts
    WITH ${with} ${unequal} STREAMFUSE_DEVICE=cpu+${gpu}:0+${gpu}:1 STREAMFUSE_MEMORY_LIMIT=40000)
  add_run(${label}-chunks placement LABEL ${label} FILES parts WITH ${with} STREAMFUSE_MEMORY_LIMIT=40000)
  add_run(${label}-full placement LABEL ${label} FILES memory WITH ${with} STREAMFUSE_MEMORY_LIMIT=600000)
  add_run(${label}-auto placement LABEL ${label} FILES auto
    WITH ${with} STREAMFUSE_DEVICE=auto "STREAMFUSE_TEST_GPUS=${gpu}:0 100 1e9")
endfunction()
add_placement_runs(opencl opencl ${opencl} "POCL_DEVICES=pthread pthread")
add_placement_runs(cuda-sim cuda ${sim} STREAMFUSE_SIM_DEVICES=2)
# Another process holds all but a little of its memory.
add_run(cuda-sim-crowded placement LABEL cuda-sim FILES parts
  WITH ${sim} STREAMFUSE_TEST_SIZE=200001 STREAMFUSE_MEMORY_LIMIT=400000 STREAMFUSE_SIM_MEMORY=100000)

function(add_python_run name label files)
  if(STREAMFUSE_PYTHON)
    list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/python/)
    add_test(NAME ${name}.Python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${files})
    set_tests_properties(${name}.Python PROPERTIES LABELS "python;${label}" TIMEOUT 900
      ENVIRONMENT "${shared_environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python;${ARGN}")
  endif()
endfunction()

add_python_run(auto cpu . STREAMFUSE_DEVICE=auto)
add_python_run(compiled cpu "test_numpy_habits.py;test_streams.py" ${cpu} STREAMFUSE_INTERPRET_BELOW=0)
add_python_run(opencl opencl "test_graph.py;test_standard.py;test_streams.py" ${opencl})
add_python_run(cuda-sim cuda-sim "test_cuda_sharing.py;test_graph.py;test_standard.py" ${sim})

set_tests_properties(host.Toolkit.NvrtcCompilesEveryKernelThatTheSimulatorRan PROPERTIES
  DEPENDS "${cuda-sim_tests}" LABELS cuda-sim PROCESSORS 2)

add_test(NAME cuda.StreamsOnAGpu COMMAND device_tests)
add_test(NAME cuda.ArraysOnAGpu COMMAND arrays_tests)
add_test(NAME cuda.AlgorithmsOnAGpu COMMAND algorithms_tests)
set_tests_properties(cuda.StreamsOnAGpu cuda.ArraysOnAGpu cuda.AlgorithmsOnAGpu PROPERTIES LABELS cuda SKIP_RETURN_CODE 77
  ENVIRONMENT "${shared_environment};STREAMFUSE_DEVICE=cuda:0;STREAMFUSE_TEST_OPTIONAL=1")

if(STREAMFUSE_PYTHON)
  add_test(NAME package.python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_python ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
  set_tests_properties(package.python PROPERTIES LABELS host ENVIRONMENT "${shared_environment}" RESOURCE_LOCK install)
endif()

foreach(compiler IN ITEMS ${CMAKE_CXX_COMPILER} ${CLANG})
  cmake_path(GET compiler FILENAME name)
  add_test(NAME package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_BINARY_DIR} ${compiler})
  set_tests_properties(package.${name} PROPERTIES LABELS host ENVIRONMENT "${shared_environment}" RESOURCE_LOCK install)
endforeach()
