MEMORY {
    BOOT (rx) : ORIGIN = 0x10000000, LENGTH = 1K
    FLASH (rx) : ORIGIN = 0x10000400, LENGTH = 4095K
    RAM (rw) : ORIGIN = 0x38000000, LENGTH = 4M
}
board_counter = 0x50302018;
board_counter_mhz = 20;
INCLUDE sections.ld
