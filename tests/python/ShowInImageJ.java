// Opens each file with ImageJ, and prints what it shows: a line for each fact, with a tab after its name.

import ij.CompositeImage;
import ij.ImagePlus;
import ij.io.Opener;
import ij.measure.Calibration;
import ij.process.ImageProcessor;
import ij.process.LUT;

public class ShowInImageJ {
  static void say(String name, Object value) {
    System.out.println(name + "\t" + String.valueOf(value).replace("\n", " "));
  }

  public static void main(String[] paths) {
    for (String path : paths) {
      ImagePlus image = new Opener().openImage(new java.io.File(path).getAbsolutePath());
      Calibration calibration = image.getCalibration();
      say("file", path);
      say("czt", image.getNChannels() + " " + image.getNSlices() + " " + image.getNFrames());
      say("size", (float) calibration.pixelWidth + " " + (float) calibration.pixelHeight);
      say("units", calibration.getXUnit() + " " + calibration.getYUnit() + " " + calibration.getValueUnit());
      say("xorigin", calibration.xOrigin);
      say("info", image.getInfoProperty());
      StringBuilder values = new StringBuilder(), labels = new StringBuilder(), colours = new StringBuilder();
      for (int page = 1; page <= image.getStackSize(); page++) {
        ImageProcessor samples = image.getStack().getProcessor(page);
        samples.setCalibrationTable(calibration.getCTable());
        for (int y = 0; y < image.getHeight(); y++)
          for (int x = 0; x < image.getWidth(); x++) values.append(samples.getPixelValue(x, y)).append(' ');
        labels.append(image.getStack().getSliceLabel(page)).append(' ');
      }
      if (image instanceof CompositeImage)
        for (LUT table : image.getLuts()) colours.append(String.format("%06x ", table.getRGB(255) & 0xffffff));
      say("values", values);
      say("labels", labels.toString().trim());
      say("colours", colours.toString().trim());
    }
  }
}
