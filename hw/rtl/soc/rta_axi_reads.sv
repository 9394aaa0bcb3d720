// SPDX-License-Identifier: MIT
// The read channels of the shell's AXI4 master, for two clients that have an ID each.
//
// Clients ask for 32-byte beats at device addresses. This adds the window's base and gathers
// narrower beats, which may come interleaved between the IDs. With isolate_i the clients see no
// handshake, no burst starts and all data is discarded; it must last until the clients are reset.
// All outputs to the bus are registers.
`default_nettype none

module rta_axi_reads #(
    parameter int ADDR_BITS = 40,
    parameter int DATA_BITS = 128
) (
    input wire clk_i,
    input wire rst_i,

    input  wire  [ADDR_BITS-1:0] base_i,
    input  wire                  isolate_i,
    output logic                 quiet_o,    // no burst is open

    input  wire  [     1:0] ar_valid_i,
    output logic [     1:0] ar_ready_o,
    input  wire  [2*27-1:0] ar_address_i,  // in beats
    input  wire  [ 2*3-1:0] ar_len_i,
    output logic [     1:0] r_valid_o,
    input  wire  [     1:0] r_ready_i,
    output logic [   255:0] r_data_o,
    output logic            r_error_o,
    output logic            r_last_o,

    output logic                 arvalid_o,
    input  wire                  arready_i,
    output logic                 arclient_o,
    output logic [ADDR_BITS-1:0] araddr_o,
    output logic [          7:0] arlen_o,
    input  wire                  rvalid_i,
    output logic                 rready_o,
    input  wire                  rclient_i,
    input  wire  [DATA_BITS-1:0] rdata_i,
    input  wire                  rerror_i,
    input  wire                  rlast_i
);
  localparam int PARTS = 256 / DATA_BITS;  // bus beats in a client's beat

  // Requests

  logic [6:0] open_bursts;
  logic [1:0] grant;
  logic asker, has_room, may_start, start;

  assign may_start = has_room && !isolate_i && !open_bursts[6];
  assign ar_ready_o = may_start ? grant : '0;
  assign start = ar_ready_o != '0;

  rta_arbiter #(
      .PORTS(2)
  ) arbiter (
      .clk_i,
      .rst_i,
      .request_i(ar_valid_i),
      .taken_i  (may_start),
      .grant_o  (grant),
      .index_o  (asker)
  );

  logic [ADDR_BITS-1:0] address;
  logic [7:0] len;

  assign address = base_i + ADDR_BITS'({ar_address_i[27*asker+:27], 5'b0});
  assign len = 8'(ar_len_i[3*asker+:3]) * 8'(PARTS) + 8'(PARTS - 1);

  rta_skid #(
      .WIDTH(1 + ADDR_BITS + 8)
  ) requests (
      .clk_i,
      .rst_i,
      .in_valid_i (start),
      .in_ready_o (has_room),
      .in_data_i  ({asker, address, len}),
      .out_valid_o(arvalid_o),
      .out_ready_i(arready_i),
      .out_data_o ({arclient_o, araddr_o, arlen_o})
  );

  // Data

  logic [DATA_BITS-1:0] part;
  logic part_valid, part_ready, owner, part_error, completes_beat, take;

  rta_skid #(
      .WIDTH(3 + DATA_BITS)
  ) responses (
      .clk_i,
      .rst_i,
      .in_valid_i (rvalid_i),
      .in_ready_o (rready_o),
      .in_data_i  ({rclient_i, rerror_i, rlast_i, rdata_i}),
      .out_valid_o(part_valid),
      .out_ready_i(part_ready),
      .out_data_o ({owner, part_error, r_last_o, part})
  );

  assign r_valid_o = part_valid && completes_beat && !isolate_i ? 2'b1 << owner : '0;
  assign part_ready = isolate_i || !completes_beat || r_ready_i[owner];
  assign take = part_valid && part_ready;

  if (PARTS == 1) begin : g_whole
    assign {completes_beat, r_error_o, r_data_o} = {1'b1, part_error, part};
  end else begin : g_gather
    for (genvar client = 0; client < 2; client++) begin : g_client
      logic [255-DATA_BITS:0] earlier;
      logic [$clog2(PARTS)-1:0] count;
      logic error;

      always_ff @(posedge clk_i) begin
        if (take && owner == client[0]) begin
          earlier <= r_data_o[255:DATA_BITS];
          count <= count + 1'b1;
          error <= r_error_o && !completes_beat;
        end
        if (rst_i || isolate_i) {count, error} <= '0;
      end
    end

    assign r_data_o = {part, owner ? g_client[1].earlier : g_client[0].earlier};
    assign r_error_o = part_error || (owner ? g_client[1].error : g_client[0].error);
    assign completes_beat = &(owner ? g_client[1].count : g_client[0].count);
  end

  assign quiet_o = open_bursts == '0;

  always_ff @(posedge clk_i)
    open_bursts <= rst_i ? '0 : open_bursts + 7'(start) - 7'(take && r_last_o);

`ifndef SYNTHESIS
  rta_assert data_was_awaited (clk_i, rst_i, !part_valid || !quiet_o);
  rta_assert quiet_means_no_request (clk_i, rst_i, !(quiet_o && arvalid_o));
`endif
endmodule
