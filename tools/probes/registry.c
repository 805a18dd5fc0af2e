/* Prints the legacy pass registry as soon as it is loaded: a pass a line, its name and then its title.
   It needs no header, so that one build serves every release. */
#include <stdio.h>
#include <stdlib.h>

void *registry(void) __asm__("_ZN4llvm12PassRegistry15getPassRegistryEv");
void enumerate(void *, void *) __asm__("_ZN4llvm12PassRegistry13enumerateWithEPNS_24PassRegistrationListenerE");

/* A PassInfo starts with its title and its name: two pointers up to 3.9, and two StringRefs since. */
static void print(void *listener, const char **info) {
  if ((size_t)info[1] < 4096)
    printf("%.*s\t%.*s\n", (int)(size_t)info[3], info[2], (int)(size_t)info[1], info[0]);
  else
    printf("%s\t%s\n", info[1], info[0]);
}

__attribute__((constructor)) static void list(void) {
  /* The methods of a PassRegistrationListener are two destructors, passRegistered and passEnumerate. */
  void *methods[] = {0, 0, 0, print}, *listener = methods;
  enumerate(registry(), &listener);
  fflush(stdout);
  _Exit(0);
}
