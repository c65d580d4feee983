import unittest

from postage import postage


class PostageTest(unittest.TestCase):
    def test_standard(self):
        self.assertEqual(postage(20), 95)

    def test_compact(self):
        self.assertEqual(postage(21), 110)
        self.assertEqual(postage(50), 110)

    def test_large(self):
        self.assertEqual(postage(51), 180)

    def test_weightless(self):
        with self.assertRaises(ValueError):
            postage(0)
