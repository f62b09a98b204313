--
-- PostgreSQL database dump
--

SET client_encoding = 'UTF8';

COPY public.customers (id, name) FROM stdin;
1	ann
\.


COPY public.orders (id, total, paid, placed, tags, note) FROM stdin;
1	12.50	t	2024-03-01 10:00:00+01	{gift,"next day"}	ring\ttwice
2	3.00	f	2024-03-02 08:30:00+01	{}	\N
\.


--
-- PostgreSQL database dump complete
--
