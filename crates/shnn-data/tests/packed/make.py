"""Writes the files in this folder, each with the program that people use for its kind.

All hold q = 20 cos 3t and p = -sin 3t, in 40 rows that are 0.05 apart.
"""

import datetime

import numpy as np
import openpyxl
import xlwt
from odf import opendocument, table, text

t = 0.05 * np.arange(40)
p, q = -np.sin(3 * t), 20 * np.cos(3 * t)
header = ["time", "p", "q (°)"]
rows = np.column_stack([t, p, q]).tolist()
midnight = datetime.datetime(2024, 2, 29, 23, 59, 59)

book = openpyxl.Workbook()
book.active.append(["Notes", "Monday", 3])
for name in ["First run", "Second run"]:
    sheet = book.create_sheet(name)
    for row in [["A title"], [], [None, *header]]:
        sheet.append(row)
    for time, *state in rows:
        sheet.append([None, midnight + datetime.timedelta(seconds=time), *state])
    sheet.append([None, "Mean", 0.1, 0.2])
book.save("two-sheets.xlsx")

old = xlwt.Workbook()
sheet = old.add_sheet("Data")
for line, row in enumerate([header, *rows]):
    for column, cell in enumerate(row):
        sheet.write(line, column, cell)
old.save("plain.xls")

sheet = table.Table(name="Data")
for row in [header, *rows]:
    cells = table.TableRow()
    for cell in row:
        kind = {"valuetype": "string"} if isinstance(cell, str) else {"valuetype": "float", "value": cell}
        element = table.TableCell(**kind)
        element.addElement(text.P(text=str(cell)))
        cells.addElement(element)
    sheet.addElement(cells)
document = opendocument.OpenDocumentSpreadsheet()
document.spreadsheet.addElement(sheet)
document.save("plain.ods")

np.savez_compressed("named.npz", t=t, p=p, q=np.radians(q)[:, None], mass=2.0, remark="a swing")
states = np.column_stack([p, np.radians(q)])
np.savez("pairs.npz", starts=states[:-1], ends=states[1:], h=0.05)
np.savez("matrix.npz", np.column_stack([t, states]))
