/* Allocates in the console's memory, where the recorder can give it an address. */
#include <stddef.h>

#define memalign console_memalign
void *console_memalign(size_t alignment, size_t size);
