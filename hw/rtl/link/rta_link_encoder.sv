// SPDX-License-Identifier: MIT
// Sends a frame: flag, header, payload, CRC and flag, at up to one byte a clock.
//
// start_i, while idle_o, takes header_i and urgent_i. The encoder then draws as
// much payload as the header says. flush_o marks the last byte of an urgent frame.
`default_nettype none

module rta_link_encoder (
    input  wire                         clk_i,
    input  wire                         rst_i,
    output logic                        idle_o,
    input  wire                         start_i,
    input  wire rta_link_pkg::header_t  header_i,
    input  wire                         urgent_i,
    input  wire                         payload_valid_i,
    output logic                        payload_ready_o,
    input  wire                   [7:0] payload_i,
    output logic                        valid_o,
    input  wire                         ready_i,
    output logic                  [7:0] data_o,
    output logic                        flush_o
);
  typedef enum logic [2:0] {
    IDLE,
    OPEN,
    HEADER,
    PAYLOAD,
    CRC,
    CLOSE
  } part_e;

  part_e part;
  logic [127:0] header;
  logic [31:0] crc;
  logic [7:0] granules_left, next;
  logic [3:0] offset;
  logic urgent, has_room, step;

  always_comb
    case (part)
      HEADER:  next = header[7:0];
      PAYLOAD: next = payload_i;
      CRC:     next = ~crc[7:0];
      default: next = rta_link_pkg::FLAG;
    endcase

  assign idle_o = part == IDLE;
  assign payload_ready_o = has_room && part == PAYLOAD;
  assign step = has_room && !idle_o && (part != PAYLOAD || payload_valid_i);

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      part <= OPEN;
      header <= header_i;
      granules_left <= header_i.length;
      urgent <= urgent_i;
      crc <= rta_link_pkg::CRC_START;
      offset <= '0;
    end else if (step) begin
      if (part != OPEN) offset <= offset + 1'b1;
      if (part == HEADER) header <= header >> 8;
      case (part)
        OPEN: part <= HEADER;
        HEADER, PAYLOAD: begin
          crc <= rta_link_pkg::crc_step(crc, next);
          if (&offset) begin
            granules_left <= granules_left - 1'b1;
            if (granules_left == '0) part <= CRC;
            else part <= PAYLOAD;
          end
        end
        CRC: begin
          crc <= crc >> 8;
          if (&offset[1:0]) part <= CLOSE;
        end
        default: part <= IDLE;
      endcase
    end
    if (rst_i) part <= IDLE;
  end

  // A byte that looks like a flag or an escape leaves as two.
  logic [7:0] held;
  logic needs_escape;

  assign has_room = !valid_o || (ready_i && !needs_escape);
  assign data_o   = needs_escape ? rta_link_pkg::ESCAPE : held;

  always_ff @(posedge clk_i) begin
    if (has_room) valid_o <= step;
    if (step) begin
      held <= next;
      flush_o <= part == CLOSE && urgent;
      needs_escape <= part != OPEN && part != CLOSE &&
          (next == rta_link_pkg::FLAG || next == rta_link_pkg::ESCAPE);
    end else if (ready_i && needs_escape) begin
      held <= held ^ rta_link_pkg::ESCAPE_XOR;
      needs_escape <= 1'b0;
    end
    if (rst_i) valid_o <= 1'b0;
  end
endmodule
