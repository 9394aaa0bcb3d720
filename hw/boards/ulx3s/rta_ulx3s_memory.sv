// SPDX-License-Identifier: MIT
// The board's 32 MB behind an AXI4 port: rta_sdram_port, the clock crossing,
// rta_sdram and the pins. Only rst_i disturbs the contents or the refresh.
`default_nettype none

module rta_ulx3s_memory (
    input  wire          clk_i,
    input  wire          rst_i,
    input  wire          abort_i,
    input  wire          arvalid_i,
    output logic         arready_o,
    input  wire  [ 19:0] arbeat_i,
    input  wire  [  2:0] arlen_i,
    output logic         rvalid_o,
    input  wire          rready_i,
    output logic [255:0] rdata_o,
    output logic         rlast_o,
    input  wire          awvalid_i,
    output logic         awready_o,
    input  wire  [ 19:0] awbeat_i,
    input  wire  [  2:0] awlen_i,
    input  wire          wvalid_i,
    output logic         wready_o,
    input  wire  [255:0] wdata_i,
    input  wire  [ 31:0] wstrb_i,
    output logic         bvalid_o,
    input  wire          bready_i,
    input  wire          sdram_clk_i,
    input  wire          sdram_rst_i,
    output logic         ready_o,      // in the SDRAM's clock
    output logic         clk_pin_o,
    output logic [  2:0] command_pins_o,
    output logic [  1:0] bank_pins_o,
    output logic [ 12:0] addr_pins_o,
    output logic [  1:0] dqm_pins_o,
    inout  wire  [ 15:0] dq_pins_io
);
  localparam int READS = 8;

  // Each signal exists on both sides of the crossing: port_ in clk_i, the rest in sdram_clk_i.
  logic [19:0] port_addr, request_addr;
  logic [31:0] port_write_data, write_data, port_read_data, read_data;
  logic [3:0] port_strobes, strobes;
  logic port_request_push, port_request_room, port_write, request_valid, request_pop, request_write;
  logic port_write_push, port_write_room, write_pop, port_read_valid, port_read_ready, read_push;

  rta_sdram_port #(
      .READS(READS)
  ) port (
      .request_push_o (port_request_push),
      .request_room_i (port_request_room),
      .request_write_o(port_write),
      .request_addr_o (port_addr),
      .write_push_o   (port_write_push),
      .write_room_i   (port_write_room),
      .write_data_o   (port_write_data),
      .write_strobes_o(port_strobes),
      .read_valid_i   (port_read_valid),
      .read_ready_o   (port_read_ready),
      .read_data_i    (port_read_data),
      .*
  );

  rta_async_fifo #(
      .WIDTH(21)
  ) requests (
      .in_clk_i   (clk_i),
      .in_rst_i   (rst_i),
      .in_push_i  (port_request_push),
      .in_room_o  (port_request_room),
      .in_data_i  ({port_write, port_addr}),
      .out_clk_i  (sdram_clk_i),
      .out_rst_i  (sdram_rst_i),
      .out_valid_o(request_valid),
      .out_ready_i(request_pop),
      .out_data_o ({request_write, request_addr})
  );

  // The port's bookkeeping makes the two flags left open here redundant.
  /* verilator lint_off PINCONNECTEMPTY */
  rta_async_fifo #(
      .WIDTH(36)
  ) write_words (
      .in_clk_i   (clk_i),
      .in_rst_i   (rst_i),
      .in_push_i  (port_write_push),
      .in_room_o  (port_write_room),
      .in_data_i  ({port_strobes, port_write_data}),
      .out_clk_i  (sdram_clk_i),
      .out_rst_i  (sdram_rst_i),
      .out_valid_o(),
      .out_ready_i(write_pop),
      .out_data_o ({strobes, write_data})
  );

  rta_async_fifo #(
      .WIDTH(32),
      .DEPTH(8 * READS)
  ) read_words (
      .in_clk_i   (sdram_clk_i),
      .in_rst_i   (sdram_rst_i),
      .in_push_i  (read_push),
      .in_room_o  (),
      .in_data_i  (read_data),
      .out_clk_i  (clk_i),
      .out_rst_i  (rst_i),
      .out_valid_o(port_read_valid),
      .out_ready_i(port_read_ready),
      .out_data_o (port_read_data)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  logic [15:0] dq_out, dq_in;
  logic [12:0] addr;
  logic [2:0] command;
  logic [1:0] bank, dqm;
  logic drive;

  rta_sdram #(
      .CLOCK_HZ(rta_ulx3s_pkg::SDRAM_HZ)
  ) controller (
      .clk_i          (sdram_clk_i),
      .rst_i          (sdram_rst_i),
      .ready_o,
      .request_valid_i(request_valid),
      .request_pop_o  (request_pop),
      .request_write_i(request_write),
      .request_addr_i (request_addr),
      .write_pop_o    (write_pop),
      .write_data_i   (write_data),
      .write_strobes_i(strobes),
      .read_push_o    (read_push),
      .read_data_o    (read_data),
      .command_o      (command),
      .bank_o         (bank),
      .addr_o         (addr),
      .dqm_o          (dqm),
      .drive_o        (drive),
      .dq_o           (dq_out),
      .dq_i           (dq_in)
  );

  rta_ecp5_outputs #(
      .WIDTH(20)
  ) control_pins (
      .clk_i (sdram_clk_i),
      .data_i({command, bank, addr, dqm}),
      .pins_o({command_pins_o, bank_pins_o, addr_pins_o, dqm_pins_o})
  );

  rta_ecp5_bus #(
      .WIDTH      (16),
      .DELAY_STEPS(rta_ulx3s_pkg::SDRAM_INPUT_DELAY)
  ) data_pins (
      .clk_i  (sdram_clk_i),
      .drive_i(drive),
      .data_i (dq_out),
      .data_o (dq_in),
      .pins_io(dq_pins_io)
  );

  // Inverted, so that the chip samples in the middle of each command.
  ODDRX1F clock_pin (
      .SCLK(sdram_clk_i),
      .RST (1'b0),
      .D0  (1'b0),
      .D1  (1'b1),
      .Q   (clk_pin_o)
  );
endmodule
