/* Prints the module on standard input as `optimize` leaves it. The argument is the level.
   Bitcode is loaded lazily. */
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C"
#endif
void optimize(LLVMModuleRef module, int level);

int main(int count, char **words) {
  LLVMMemoryBufferRef buffer;
  LLVMModuleRef module;
  char *message;
  if (LLVMCreateMemoryBufferWithSTDIN(&buffer, &message))
    return 1;
  if (*LLVMGetBufferStart(buffer) == 'B' ? LLVMGetBitcodeModuleInContext2(LLVMContextCreate(), buffer, &module)
                                         : LLVMParseIRInContext(LLVMContextCreate(), buffer, &module, &message))
    return 1;
  optimize(module, atoi(words[1]));
  fputs(LLVMPrintModuleToString(module), stdout);
  return 0;
}
