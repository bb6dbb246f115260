MEMORY {
    BOOT (rx) : ORIGIN = 0, LENGTH = 1K
    FLASH (rx) : ORIGIN = 0x400, LENGTH = 4095K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
board_counter = 0x40028018;
board_counter_mhz = 25;
INCLUDE sections.ld
