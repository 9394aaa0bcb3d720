// SPDX-License-Identifier: MIT
// The link's frames, as docs/link.md and driver/usb/frame.h define them.
`default_nettype none

package rta_link_pkg;
  localparam logic [7:0] VERSION = 8'd2;

  // Framing and check sequence are those of RFC 1662, with FCS-32.
  localparam logic [7:0] FLAG = 8'h7e;
  localparam logic [7:0] ESCAPE = 8'h7d;
  localparam logic [7:0] ESCAPE_XOR = 8'h20;
  localparam logic [31:0] CRC_START = 32'hffffffff;
  localparam logic [31:0] CRC_GOOD = 32'hdebb20e3;  // what a frame and its CRC leave behind

  localparam logic [7:0] KIND_RESET = 8'd1;
  localparam logic [7:0] KIND_DATA = 8'd2;
  localparam logic [7:0] KIND_POLL = 8'd3;
  localparam logic [7:0] KIND_REPLY = 8'd4;

  localparam int MAX_LENGTH = 64;

  // Lengths and positions count granules of 16 bytes. The last field is sent first.
  typedef struct packed {
    logic [7:0]  reply_round;
    logic [7:0]  version;
    logic [15:0] limit;
    logic [15:0] received;
    logic [15:0] position;
    logic [31:0] connection;
    logic [7:0]  working;
    logic [7:0]  round;
    logic [7:0]  length;
    logic [7:0]  kind;
  } header_t;

  function automatic logic [31:0] crc_step(input logic [31:0] crc, input logic [7:0] data);
    crc_step = crc ^ {24'b0, data};
    for (int i = 0; i < 8; i++) crc_step = (crc_step >> 1) ^ ({32{crc_step[0]}} & 32'hedb88320);
  endfunction
endpackage
