// Serial-in, parallel-out multiplier for GF(2^M) in the reordered normal basis:
//   c_j = sum over i of a_i (b_s(j+i) + b_s(j-i)),
// where s folds an index modulo 2M + 1 into 0..M, and b_0 is zero.
//
// Hold `load` for 2M + 1 clocks, giving `b` as b_1..b_M, b_M..b_1, 0. Then give `a` as a_1..a_M.
// One clock later `c` is the product, and it stays for as long as `a` and `load` are low.
module rnb_multiplier #(
    parameter integer M = 233,
    // 0: XOR-AND-XOR cells. 1: XOR-AND cells with toggle flip-flops.
    parameter integer TOGGLE = 0
) (
    input  wire       clk,
    input  wire       load,
    input  wire       a,
    input  wire       b,
    output wire [M:1] c
);
  // The inputs are registered, as `load` and `a` reach every cell through a tree of buffers.
  reg loading;
  reg a_i;
  reg b_in;

  // While a_i is multiplied, ring[k] is b_s(k+i).
  reg [2*M:0] ring;

  always @(posedge clk) begin
    {loading, a_i, b_in} <= {load, a, b};
    ring <= {loading ? b_in : ring[0], ring[2*M:1]};
  end

  genvar j;
  generate
    for (j = 1; j <= M; j = j + 1) begin : cells
      if (TOGGLE != 0) begin : toggle
        xa_cell unit (.clk(clk), .clear(loading), .a(a_i), .b1(ring[j]), .b2(ring[2*M+1-j]), .c(c[j]));
      end else begin : xax
        xax_cell unit (.clk(clk), .clear(loading), .a(a_i), .b1(ring[j]), .b2(ring[2*M+1-j]), .c(c[j]));
      end
    end
  endgenerate
endmodule
