/* Lays a program out as a .dol file: the header, then one section of code and data. */
ENTRY(start)
stack_top = 0x8007FFF0;

SECTIONS {
    . = 0x80003000;
    /* The file offsets, addresses and sizes of 18 sections, then the bss and the entry. */
    .header : {
        LONG(0x100) . = ADDR(.header) + 0x48;
        LONG(ADDR(.text)) . = ADDR(.header) + 0x90;
        LONG(SIZEOF(.text)) . = ADDR(.header) + 0xD8;
        LONG(bss_start) LONG(bss_end - bss_start) LONG(start) . = ADDR(.header) + 0x100;
    } =0
    .text : {
        KEEP(*(.text.start)) *(.text* .rodata* .data* .sdata* .got2)
        . = ALIGN(32);
    } =0
    .bss (NOLOAD) : { bss_start = .; *(.sbss* .bss* COMMON) bss_end = .; }
    /DISCARD/ : { *(.eh_frame .comment .note*) }
}
ASSERT(bss_end < stack_top - 0x10000, "the program leaves no room for its stack")
