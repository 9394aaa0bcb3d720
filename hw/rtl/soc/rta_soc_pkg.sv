// SPDX-License-Identifier: MIT
// The registers of rta_soc. Generated from hw/rtl/soc/registers.toml by "make registers".
`default_nettype none

package rta_soc_pkg;
  // verilator lint_off UNUSEDPARAM
  localparam logic [31:0] MAGIC_VALUE = 32'h53415452;
  localparam logic [31:0] VERSION_VALUE = 32'h1;
  localparam logic [31:0] REGISTER_BYTES = 32'h1000;
  localparam logic [31:0] WINDOW_ALIGNMENT = 32'h1000;
  localparam logic [31:0] RING_ALIGNMENT = 32'h100;
  localparam logic [31:0] PCI_CLASS = 32'h120000;
  localparam logic [31:0] PCI_SUBSYSTEM = 32'h7274;

  // The offset of each register, and the lowest bit of each field
  localparam logic [11:0] MAGIC = 12'h000;
  localparam logic [11:0] VERSION = 12'h004;
  localparam logic [11:0] FEATURES = 12'h008;
  localparam int FEATURES_ADDRESS_BITS = 0;
  localparam int FEATURES_MEMORY_BITS = 8;
  localparam int FEATURES_DATA_BYTES = 16;
  localparam logic [11:0] CONTROL = 12'h010;
  localparam int CONTROL_START = 0;
  localparam int CONTROL_ABORT = 1;
  localparam logic [11:0] STATUS = 12'h014;
  localparam int STATUS_RUNNING = 0;
  localparam int STATUS_DRAINING = 1;
  localparam int STATUS_BUSY = 2;
  localparam logic [11:0] INTERRUPT_STATUS = 12'h018;
  localparam int INTERRUPT_STATUS_COMPLETION = 0;
  localparam int INTERRUPT_STATUS_SUBMISSION = 1;
  localparam int INTERRUPT_STATUS_FAULT = 2;
  localparam logic [11:0] INTERRUPT_MASK = 12'h01c;
  localparam logic [11:0] WINDOW_BASE_LOW = 12'h020;
  localparam logic [11:0] WINDOW_BASE_HIGH = 12'h024;
  localparam logic [11:0] WINDOW_SIZE = 12'h028;
  localparam logic [11:0] MEMORY_SIZE = 12'h02c;
  localparam logic [11:0] SUBMISSION_ADDRESS = 12'h030;
  localparam logic [11:0] SUBMISSION_SIZE = 12'h034;
  localparam logic [11:0] SUBMISSION_HEAD = 12'h038;
  localparam logic [11:0] SUBMISSION_TAIL = 12'h03c;
  localparam logic [11:0] COMPLETION_ADDRESS = 12'h040;
  localparam logic [11:0] COMPLETION_SIZE = 12'h044;
  localparam logic [11:0] COMPLETION_HEAD = 12'h048;
  localparam logic [11:0] COMPLETION_TAIL = 12'h04c;
  localparam logic [11:0] FAULT = 12'h050;
  localparam logic [11:0] FAULT_ADDRESS_LOW = 12'h054;
  localparam logic [11:0] FAULT_ADDRESS_HIGH = 12'h058;
  localparam logic [11:0] CLOCKS = 12'h060;
  localparam logic [11:0] BUSY_CLOCKS = 12'h064;
  localparam logic [11:0] ACTIVE_CLOCKS = 12'h068;
  localparam logic [11:0] COMMANDS = 12'h06c;
  localparam logic [11:0] READ_BEATS = 12'h070;
  localparam logic [11:0] WRITE_BEATS = 12'h074;

  localparam logic [8:0] FAULT_REGISTER = 9'h100;
  localparam logic [8:0] FAULT_WINDOW = 9'h101;
  localparam logic [8:0] FAULT_SUBMISSION_RING = 9'h102;
  localparam logic [8:0] FAULT_COMPLETION_RING = 9'h103;
  localparam logic [8:0] FAULT_SUBMISSION_TAIL = 9'h104;
  localparam logic [8:0] FAULT_COMPLETION_HEAD = 9'h105;
  localparam logic [8:0] FAULT_SUBMISSION_BUS = 9'h106;
  localparam logic [8:0] FAULT_COMPLETION_BUS = 9'h107;

  // A bit for each 32-bit word, which is set if that word has this access
  localparam logic [31:0] READ_WRITE_WORDS = 32'h00000080;
  localparam logic [31:0] SET_UP_WORDS = 32'h00033f00;
  localparam logic [31:0] RUNNING_WORDS = 32'h00048000;
  // verilator lint_on UNUSEDPARAM
endpackage
