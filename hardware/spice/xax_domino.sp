* The domino cell: out = ((b1 xor b2) and a) xor c while clk is high, and 0 while it is low.
* 25 transistors. The inputs must be still while clk is high.

.subckt nfet d g s vss w=1u
m1 d g s vss generic_n l=0.18u w={w} ad={0.5u*w} as={0.5u*w}
.ends

.subckt pfet d g s vdd w=1u
m1 d g s vdd generic_p l=0.18u w={w} ad={0.5u*w} as={0.5u*w}
.ends

.subckt inverter in out vdd vss wp=1u wn=0.5u
xp out in vdd vdd pfet w={wp}
xn out in vss vss nfet w={wn}
.ends

.subckt xax_domino a b1 b2 c clk out vdd vss
xnot_a  a  a_n  vdd vss inverter
xnot_b1 b1 b1_n vdd vss inverter
xnot_b2 b2 b2_n vdd vss inverter
xnot_c  c  c_n  vdd vss inverter

xprecharge q clk vdd vdd pfet w=1.5u
* The keeper refills q when it shares charge with the nodes below it.
xkeeper q out vdd vdd pfet w=0.27u

* c is 1 and the term is 0: a is 0, or b1 equals b2.
xc      q     c    stay  vss nfet
xa_n    stay  a_n  foot  vss nfet
xones1  stay  b1   ones  vss nfet
xones2  ones  b2   foot  vss nfet
xzeros1 stay  b1_n zeros vss nfet
xzeros2 zeros b2_n foot  vss nfet

* c is 0 and the term is 1: a is 1, and b1 differs from b2.
xc_n     q      c_n  rise   vss nfet
xa       rise   a    differ vss nfet
xfirst1  differ b1   first  vss nfet
xfirst2  first  b2_n foot   vss nfet
xsecond1 differ b1_n second vss nfet
xsecond2 second b2   foot   vss nfet

xevaluate foot clk vss vss nfet w=2u
xoutput q out vdd vss inverter wp=2u wn=1u
.ends
