# Makes the static library TO from Cargo's, FROM, with no global symbol but those of the header. Otherwise Rust's
# standard library in it would clash with that of any other Rust library in the game.
if(NOT "${FROM}" IS_NEWER_THAN "${TO}")
  return()
endif()

macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../include/populace.h" declarations REGEX "^[a-z].*[ *]pop_[a-z_]+\\(")
string(REGEX MATCHALL "pop_[a-z_]+\\(" roots "${declarations}")
list(TRANSFORM roots REPLACE "(.*)\\(" "--undefined=\\1")
run("${LINKER}" --relocatable --force-group-allocation ${roots} "${FROM}" -o "${TO}.o")
run("${OBJCOPY}" --wildcard "--keep-global-symbol=pop_*" --remove-section=.llvmbc --remove-section=.llvmcmd "${TO}.o")
file(REMOVE "${TO}")
run("${AR}" rcs "${TO}" "${TO}.o")
file(REMOVE "${TO}.o")
