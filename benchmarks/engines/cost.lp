% It has no recursive minimum, so it finds every cost and then the least.
cost(S,P) :- price(S,P), not depends_on(S,_).
cost(S,C+P) :- cost(B,C), depends_on(S,B), price(S,P).
answer(S,C) :- price(S,_), C = #min { X : cost(S,X) }.
