MEMORY {
    BOOT (rx) : ORIGIN = 0, LENGTH = 1K
    FLASH (rx) : ORIGIN = 0x28000000, LENGTH = 8M
    RAM (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}
board_counter = 0x59302018;
board_counter_mhz = 20;
INCLUDE sections.ld
