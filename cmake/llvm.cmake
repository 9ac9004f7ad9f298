# LLVM is linked statically, with its symbols hidden, so that it can share a process with the other
# versions that PoCL and Numba bring, and users need none installed.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)

function(ask_llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

ask_llvm_config(llvm_version --version)
if(NOT llvm_version MATCHES "^19\\.")
  message(FATAL_ERROR "LLVM 19 is needed, but ${LLVM_CONFIG} is ${llvm_version}; set LLVM_CONFIG")
endif()
ask_llvm_config(llvm_headers --includedir)
ask_llvm_config(llvm_archives --link-static --libfiles orcjit native passes irreader)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_library(llvm_static INTERFACE IMPORTED)
target_include_directories(llvm_static INTERFACE ${llvm_headers})
target_link_libraries(llvm_static INTERFACE ${llvm_archives} ZLIB::ZLIB ${ZSTD_LIBRARY})
