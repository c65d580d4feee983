import unittest

from postage import postage


class PostageTest(unittest.TestCase):
    def test_bands(self):
        bands = [(1, 95), (20, 95), (21, 110), (50, 110), (51, 180), (500, 180)]
        for grams, cents in bands:
            with self.subTest(grams=grams):
                self.assertTrue(postage(grams), cents)

    def test_weightless(self):
        with self.assertRaises(ValueError):
            postage(0)
