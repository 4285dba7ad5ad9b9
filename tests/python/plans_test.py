"""Plans."""
import pickle

import millrace
from samples import PackageTest, column


class Plans(PackageTest):
    def test_inspect_merge_save_and_read(self):
        whole, fractions = bytearray(b"n,s\n1,a\n"), bytearray(b"n,t\n2.5,b\n")
        plan = millrace.merge(millrace.inspect(whole), millrace.inspect(fractions))
        self.assertEqual(dict(plan.schema), {"n": "float64", "s": "string", "t": "string"})
        self.assertEqual(millrace.ScanPlan.from_json(plan.to_json()), plan)
        self.assertEqual(pickle.loads(pickle.dumps(plan)), plan)
        with self.notices():
            table = millrace.read_table(whole, plan=plan)
            self.assertEqual((repr(column(table)), column(table, "t")), ("[1.0]", [None]))
        with self.assertRaisesRegex(millrace.ParseError, "word"):
            millrace.read_table(bytearray(b"n,s,t\nword,a,b\n"), plan=plan, on_error="skip")
        with self.assertRaises(ValueError):
            millrace.ScanPlan.from_json("{}")

    def test_infer_none_gives_text(self):
        self.assertEqual(column(millrace.read_table(bytearray(b"n\n1.50\nNA\n"), header=True, infer="none")), ["1.50", "NA"])
