ENTRY(reset_handler)
SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > BOOT
    .text : { *(.text* .rodata* .ARM.extab*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss* COMMON) bss_end = .; } > RAM
    /DISCARD/ : { *(.init_array* .fini_array* .eh_frame) }
    data_image = LOADADDR(.data);
    end = ALIGN(bss_end, 8); /* newlib's heap, for the host files of the emulator */
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
