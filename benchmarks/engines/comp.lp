dep(A,B) :- produces(A,T,_), requires(B,T,_), A != B.
mismatch(A,B) :- produces(A,T,Have), requires(B,T,Want), Have != Want.
answer(A,B) :- dep(A,B), not mismatch(A,B).
